@param String next
@param boolean wrong
@template.document(title = "Sign in", content = @`
  <main class="alone">
    <h1 class="brand"><img src="/assets/varve.svg" alt="" width="28" height="28">Varve</h1>
    <form id="sign-in" class="card stack" method="post" action="/sign-in">
      <input type="hidden" name="next" value="${next}">
      <label>Token <input type="password" name="token" autocomplete="current-password" required autofocus></label>
      @if(wrong)<p class="notice failed" role="alert">That is not this server's token.</p>@endif
      <p class="quiet">It is the server's <code>VARVE_TOKEN</code>, or else in the link that it printed when it started.</p>
      <button class="primary">Sign in</button>
    </form>
  </main>
`)
