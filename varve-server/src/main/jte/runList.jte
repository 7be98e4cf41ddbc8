@import dev.varve.server.page.PageFrame
@import dev.varve.server.run.RunRecord
@import dev.varve.server.view.Display
@import dev.varve.shared.text.Words
@import java.util.List
@param PageFrame frame
@param List<RunRecord> runs
@if(runs.isEmpty())
  <p class="quiet">There are none.</p>
@else
  <table class="rows" aria-label="Runs">
    <thead><tr><th>Queued</th><th>Result</th><th>Asked for</th><th>What it did</th><th class="number">Took</th></tr></thead>
    <tbody>
    @for(var run : runs)
      <tr>
        <td class="whole"><a href="/runs/${run.id()}">${frame.time(run.queuedAt())}</a></td>
        <td>@template.verdict(run = run)</td>
        <td class="name">@if(run.job().isPresent())job ${run.job().get()}${run.attempt() > 1 ? ", try " + run.attempt() : ""}@else<code>${Words.cut(Display.request(run), 80)}</code>@endif</td>
        <td class="line">@template.progress(run = run)${run.summary()}</td>
        <td class="number whole minor">${Display.took(run, frame.now())}</td>
      </tr>
    @endfor
    </tbody>
  </table>
@endif
