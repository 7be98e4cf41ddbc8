@import dev.varve.Environments
@import dev.varve.server.page.PageFrame
@import dev.varve.shared.text.Words
@import java.util.List
@param PageFrame frame
@param List<Environments.Info> environments
@template.layout(frame = frame, title = "Environments", section = "environments", content = @`
  <div class="heading"><h1>Environments</h1></div>
  <section id="environments" class="card" data-live>
    @if(environments.isEmpty())
      <p class="quiet">There are none. <code>varve run --env dev</code> tries an edit beside production, and it can then be compared here.</p>
    @else
      <table class="rows">
        <thead><tr><th>Environment</th><th>Last used</th><th class="wide">Its own tables</th></tr></thead>
        <tbody>
        @for(var each : environments)
          <tr><td><a href="/environments/${each.name()}">${each.name()}</a></td><td class="whole">${frame.time(each.used())}</td>
            <td class="line">${each.tables().isEmpty() ? "none" : Words.cut(String.join(", ", each.tables()), 200)}</td></tr>
        @endfor
        </tbody>
      </table>
    @endif
  </section>
`)
