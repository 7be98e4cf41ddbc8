@import dev.varve.server.job.Scheduler
@import dev.varve.server.page.PageFrame
@import dev.varve.server.run.RunOutcome
@import dev.varve.server.view.Display
@import java.util.List
@param PageFrame frame
@param List<Scheduler.Standing> jobs
<table class="rows">
  <thead><tr><th>Job</th><th>Schedule</th><th>Last run</th><th>Result</th><th>Next</th></tr></thead>
  <tbody>
  @for(var standing : jobs)
    !{var job = standing.job().settings();}
    <tr>
      <td class="name"><a href="/runs?job=${Display.encoded(job.name())}">${job.name()}</a></td>
      <td class="whole"><code>${job.cron()}</code></td>
      @if(standing.lastRun().isPresent())
        !{var run = standing.lastRun().get();}
        <td class="whole" data-label="Last"><a href="/runs/${run.id()}">${frame.time(run.queuedAt())}</a></td>
        <td class="line">@template.verdict(run = run) @if(job.retries() > 0 && (standing.attempt() > 1 || run.verdict() == RunOutcome.FAILED))try ${standing.attempt()} of ${job.retries() + 1} · @endif<span class="quiet">${run.summary()}</span></td>
      @else
        <td class="quiet" colspan="2">It has not run yet.</td>
      @endif
      <td class="whole" data-label="Next">${standing.next().map(frame::time).orElse("after this run")}${standing.nextIsRetry() ? ", to try again" : ""}</td>
    </tr>
  @endfor
  </tbody>
</table>
