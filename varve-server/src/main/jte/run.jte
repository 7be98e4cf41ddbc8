@import com.fasterxml.jackson.databind.JsonNode
@import dev.varve.server.page.PageFrame
@import dev.varve.server.run.RunRecord
@import dev.varve.server.view.Display
@import dev.varve.shared.text.Words
@param PageFrame frame
@param RunRecord run
!{String took = Display.took(run, frame.now());}
@template.layout(frame = frame, title = "Run: " + run.verdict().label(), section = "runs", content = @`
  <div id="verdict" class="heading" data-live>
    <h1>Run <span role="status">@template.verdict(run = run)</span></h1>
    @if(!run.isOver())<form method="post" action="/runs/${run.id()}">@template.key(frame = frame)<button>Cancel the run</button></form>@endif
  </div>
  <div id="progress" data-live>
    <p class="quiet name"><code>${Words.cut(Display.request(run), 400)}</code>@if(run.job().isPresent()) · job <a href="/runs?job=${Display.encoded(run.job().get())}">${run.job().get()}</a>, try ${run.attempt()}@endif
      · queued ${frame.time(run.queuedAt())}${took.isEmpty() ? "" : " · " + took}</p>
    <p class="${run.error().isPresent() ? "notice " + Words.of(run.verdict()) : null}">@template.progress(run = run)${run.summary()}</p>
  </div>
  <div id="report" data-live>
    @template.outcome(title = "Failed", tables = run.tables("failed"))
    @template.outcome(title = "Blocked", tables = run.tables("blocked"))
    @if(!run.rejected().isEmpty())
      <section class="card" aria-label="Rejected rows">
        <h2>Rejected rows</h2>
        <table class="rows">
          <thead><tr><th>Table</th><th class="number">Rows</th><th class="wide">Why</th></tr></thead>
          <tbody>
          @for(var table : run.rejected())
            <tr><td class="name"><a href="${Display.link(table.table())}/rejects">${Words.cut(table.where(), 120)}</a></td>
              <td class="number">${Display.number(table.sum("rejected"))}</td><td class="line">${run.whyRejected(table)}</td></tr>
          @endfor
          </tbody>
        </table>
      </section>
    @endif
    @template.outcome(title = "Dropped rows", tables = run.unmet("drop"), rows = "unmet")
    @template.outcome(title = "Rows with warnings", tables = run.unmet("warn"), rows = "unmet")
    @for(JsonNode warning : run.report().path("warnings"))<p class="notice stale">${warning.asText()}</p>@endfor
    @template.outcome(title = "Loaded", tables = run.tables("loaded"), rows = "rows")
    @template.outcome(title = "Built", tables = run.tables("built"), rows = "rows")
    @template.outcome(title = "Dropped", tables = run.tables("dropped"))
    @template.outcome(title = "Published", tables = run.tables("published"), rows = "rows")
  </div>
`)
