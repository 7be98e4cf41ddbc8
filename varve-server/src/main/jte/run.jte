@import com.fasterxml.jackson.databind.JsonNode
@import dev.varve.server.RunRecord
@import dev.varve.server.page.Frame
@import dev.varve.server.page.Show
@import dev.varve.value.Words
@import java.time.Instant
@import java.util.List
@param Frame frame
@param RunRecord run
!{JsonNode report = run.json().path("report");}
@template.layout(frame = frame, title = "Run " + run.id(), section = "runs", content = @`
  <div id="run" data-live>
    <div class="heading"><h1>Run <span class="badge ${Words.of(run.state())}" role="status">${Words.of(run.state())}</span></h1></div>
    <p class="quiet"><code>${Show.request(run)}</code>${run.json().hasNonNull("job") ? " · job " + run.json().path("job").asText() : ""}
      · queued ${Show.time(Instant.parse(run.json().path("queued").asText()), frame.zone())}${Show.took(run).isEmpty() ? "" : " · " + Show.took(run)}</p>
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
              <tr><td class="whole"><a href="${outcome.equals("dropped") ? Show.link(table) : Show.link(table, slice)}">${table} ${slice}</a></td>
                <td class="number">${entry.has("rows") ? Show.number(entry.path("rows").asLong()) : ""}</td>
                <td>${entry.path("message").asText(entry.path("reason").asText())}</td></tr>
            @endfor
            </tbody>
          </table>
          @if(report.path(outcome).size() > 200)<p class="quiet">The first 200 of ${Show.number(report.path(outcome).size())}. The API gives all.</p>@endif
        </section>
      @endif
    @endfor
  </div>
`)
