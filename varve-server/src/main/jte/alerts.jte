@import dev.varve.server.page.PageFrame
@import dev.varve.shared.text.Words
@param PageFrame frame
@template.layout(frame = frame, title = "Alerts", section = "runs", content = @`
  <div class="heading"><h1>Alerts that were not delivered</h1></div>
  <section id="alerts" class="card" data-live>
    @if(frame.alerts().isEmpty())
      <p class="quiet">There are none.</p>
    @else
      <table class="rows">
        <thead><tr><th>Raised</th><th>Job</th><th>About</th><th class="wide">Why it was not delivered</th></tr></thead>
        <tbody>
        @for(var alert : frame.alerts())
          <tr><td class="whole"><a href="/runs/${alert.run()}">${frame.time(alert.raised())}</a></td><td>${alert.job()}</td><td>${Words.list(alert.kinds())}</td>
            <td class="line">${alert.trouble()}<small class="quiet">${Words.count(alert.tries(), "call")} so far. ${alert.isGivenUp(frame.now()) ? "The next is at a restart." : "The server keeps trying."}</small></td></tr>
        @endfor
        </tbody>
      </table>
      <form class="foot" method="post" action="/alerts">
        @template.key(frame = frame)
        @for(var alert : frame.alerts())<input type="hidden" name="run" value="${alert.run()}">@endfor
        <button>Dismiss these</button>
      </form>
    @endif
  </section>
`)
