@import com.fasterxml.jackson.databind.JsonNode
@import dev.varve.server.RunRecord
@import dev.varve.server.page.PageFrame
@import dev.varve.server.page.Display
@import dev.varve.text.Words
@import java.time.Instant
@import java.util.List
@param PageFrame frame
@param RunRecord run
!{JsonNode report = run.json().path("report");}
@template.layout(frame = frame, title = "Run " + run.id(), section = "runs", content = @`
  <div id="run" data-live>
    <div class="heading"><h1>Run <span class="badge ${Words.of(run.state())}" role="status">${Words.of(run.state())}</span></h1></div>
    <p class="quiet"><code>${Display.request(run)}</code>${run.json().hasNonNull("job") ? " · job " + run.json().path("job").asText() : ""}
      · queued ${Display.time(Instant.parse(run.json().path("queued").asText()), frame.zone())}${Display.took(run, frame.now()).isEmpty() ? "" : " · " + Display.took(run, frame.now())}</p>
    <p class="${run.json().has("error") ? "notice failed" : null}">@template.progress(run = run)${run.summary()}</p>
    @for(JsonNode warning : report.path("warnings"))<p class="notice stale">${warning.asText()}</p>@endfor
    @for(String outcome : List.of("failed", "blocked", "loaded", "built", "dropped"))
      @if(!report.path(outcome).isEmpty())
        <section class="card scroll">
          <h2 class="outcome">${outcome}</h2>
          <table>
            <thead><tr><th>Slice</th><th class="number">Rows</th><th class="wide">Why</th></tr></thead>
            <tbody>
            @for(JsonNode entry : report.path(outcome).valueStream().limit(200).toList())
              !{String table = entry.path("table").asText(); String slice = entry.path("slice").textValue();}
              <tr><td class="whole"><a href="${outcome.equals("dropped") ? Display.link(table) : Display.link(table, slice)}">${table} ${slice}</a></td>
                <td class="number">${entry.has("rows") ? Display.number(entry.path("rows").asLong()) : ""}</td>
                <td>${entry.path("message").asText(entry.path("reason").asText())}</td></tr>
            @endfor
            </tbody>
          </table>
          @if(report.path(outcome).size() > 200)<p class="quiet">The first 200 of ${Display.number(report.path(outcome).size())}. The API gives all.</p>@endif
        </section>
      @endif
    @endfor
  </div>
`)
