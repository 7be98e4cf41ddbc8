@import dev.varve.server.RunRecord
@import dev.varve.server.page.Frame
@import dev.varve.server.page.Show
@import dev.varve.value.Words
@import java.time.Instant
@import java.util.List
@param Frame frame
@param List<RunRecord> runs
@if(runs.isEmpty())
  <p class="quiet">This server has not run anything yet.</p>
@else
  <div class="scroll">
    <table>
      <thead><tr><th>Queued</th><th>State</th><th>Asked for</th><th>Result</th><th class="number">Took</th></tr></thead>
      <tbody>
      @for(var run : runs)
        <tr>
          <td class="whole"><a href="/runs/${run.id()}">${Show.time(Instant.parse(run.json().path("queued").asText()), frame.zone())}</a></td>
          <td><span class="badge ${Words.of(run.state())}">${Words.of(run.state())}</span></td>
          <td>@if(run.json().hasNonNull("job"))job ${run.json().path("job").asText()}@else<code>${Show.request(run)}</code>@endif</td>
          <td>@template.progress(run = run)${run.summary()}</td>
          <td class="number whole">${Show.took(run)}</td>
        </tr>
      @endfor
      </tbody>
    </table>
  </div>
@endif
