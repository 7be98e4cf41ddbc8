@import dev.varve.server.page.PageFrame
@import dev.varve.shared.text.Words
@import gg.jte.Content
@param PageFrame frame
@param String title
@param String section
@param Content content
@template.document(title = title, content = @`
  <a class="skip" href="#main">Skip to the content</a>
  <header>
    <a class="brand" href="/"><img src="/assets/varve.svg" alt="" width="22" height="22">Varve</a>
    <span class="quiet project">${frame.project()}@if(frame.environment().isPresent()) <span class="badge pinned">environment ${frame.environment().get()}</span>@endif</span>
    <nav aria-label="Sections">
      <a href="/" aria-current="${section.equals("tables") ? "page" : "false"}">Tables</a>
      <a href="/runs" aria-current="${section.equals("runs") ? "page" : "false"}">Runs</a>
      <a href="/sql" aria-current="${section.equals("sql") ? "page" : "false"}">SQL</a>
      <a href="/periods" aria-current="${section.equals("periods") ? "page" : "false"}">Periods</a>
      <a href="/tags" aria-current="${section.equals("tags") ? "page" : "false"}">Tags</a>
      <a href="/environments" aria-current="${section.equals("environments") ? "page" : "false"}">Environments</a>
    </nav>
    <span class="quiet zone">Times in ${frame.zone().getId()}</span>
    <form class="out" method="post" action="/sign-out">@template.key(frame = frame)<button class="plain">Sign out</button></form>
  </header>
  <main id="main">
    <p id="offline" class="notice stale" role="alert" hidden>The server does not answer. This is how things last stood.</p>
    <p id="signed-out" class="notice stale" role="alert" hidden>You are signed out, so this is how things last stood. <a href="">Sign in</a></p>
    <p id="refused" class="notice stale" role="alert" hidden>This is how things last stood. The server now says: <span class="message"></span></p>
    <div id="notices" data-live>
      @if(frame.error().isPresent())
        <p class="notice failed" role="alert"><strong>The last edit has a mistake.</strong> The server goes on with the project as it was before.
          <span class="message">${frame.error().get()}</span></p>
      @endif
      @if(!frame.alerts().isEmpty() && !title.equals("Alerts"))
        <p class="notice failed" role="alert"><a href="/alerts">${Words.count(frame.alerts().size(), "alert")} could not be delivered</a>. The <code>on_failure</code> address of ${frame.alerts().get(0).job()} was not told: ${frame.alerts().get(0).trouble()}.</p>
      @endif
    </div>
    ${content}
  </main>
`)
