@import dev.varve.server.page.PageFrame
@import gg.jte.Content
@param PageFrame frame
@param String title
@param String section
@param Content content
@template.document(title = title, content = @`
  <a class="skip" href="#main">Skip to the content</a>
  <header>
    <a class="brand" href="/"><img src="/assets/varve.svg" alt="" width="22" height="22">Varve</a>
    <span class="quiet project">${frame.project()}</span>
    <nav aria-label="Sections">
      <a href="/" aria-current="${section.equals("tables") ? "page" : "false"}">Tables</a>
      <a href="/runs" aria-current="${section.equals("runs") ? "page" : "false"}">Runs</a>
      <a href="/sql" aria-current="${section.equals("sql") ? "page" : "false"}">SQL</a>
    </nav>
    <span class="quiet zone">Times in ${frame.zone().getId()}</span>
  </header>
  <main id="main">
    <p id="offline" class="notice stale" role="alert" hidden>The server does not answer. This is how things last stood.</p>
    <div id="broken" data-live>
      @if(frame.error().isPresent())
        <p class="notice failed" role="alert"><strong>The last edit has a mistake.</strong> The server goes on with the project as it was before.
          <span class="message">${frame.error().get()}</span></p>
      @endif
    </div>
    ${content}
  </main>
`)
