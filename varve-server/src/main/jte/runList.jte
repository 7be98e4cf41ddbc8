@import dev.varve.server.RunRecord
@import dev.varve.server.page.PageFrame
@import dev.varve.server.page.Display
@import dev.varve.text.Words
@import java.time.Instant
@import java.util.List
@param PageFrame frame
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
          <td class="whole"><a href="/runs/${run.id()}">${Display.time(Instant.parse(run.json().path("queued").asText()), frame.zone())}</a></td>
          <td><span class="badge ${Words.of(run.state())}">${Words.of(run.state())}</span></td>
          <td>@if(run.json().hasNonNull("job"))job ${run.json().path("job").asText()}@else<code>${Display.request(run)}</code>@endif</td>
          <td>@template.progress(run = run)${run.summary()}</td>
          <td class="number whole">${Display.took(run, frame.now())}</td>
        </tr>
      @endfor
      </tbody>
    </table>
  </div>
@endif
