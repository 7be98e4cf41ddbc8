@import dev.varve.server.HttpError
@param HttpError refusal
@template.document(title = refusal.status().getMessage(), content = @`
  <main class="alone">
    <h1>${refusal.status().getMessage()}</h1>
    <p id="refusal" class="notice failed" role="alert">${refusal.getMessage()}</p>
    <p><a href="/">Back to the tables</a></p>
  </main>
`)
