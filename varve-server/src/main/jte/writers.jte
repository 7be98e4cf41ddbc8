@import dev.varve.LakeWriter
@import dev.varve.server.page.PageFrame
@import dev.varve.server.view.Display
@import java.util.List
@param PageFrame frame
@param List<LakeWriter> writers
<div id="writers" data-live>
  @if(!writers.isEmpty())
    <section class="card" aria-label="Writers">
      <h2>Writing now</h2>
      <table class="rows">
        <thead><tr><th>Who</th><th>Since</th><th>Holds</th><th>Waits for</th></tr></thead>
        <tbody>
        @for(var writer : writers)
          <tr>
            <td class="name">${writer.purpose().isEmpty() ? "a command" : writer.purpose()} <small class="quiet">user ${writer.user()}, host ${writer.host()}, process ${writer.process()}</small></td>
            <td class="whole" data-label="Since">${frame.time(writer.since())}</td>
            <td class="name" data-label="${writer.holds().isEmpty() ? null : "Holds"}">@if(writer.needsStillLake() && writer.waits().isEmpty())the whole lake@endif
              @for(String table : writer.holds().keySet())<a href="${Display.link(table)}">${table}</a> @endfor</td>
            <td class="line">@for(var wait : writer.waits())<div><span class="badge queued">waits</span> for ${wait.table() == null ? "the lake" : wait.table()}, behind ${wait.holder()}</div>@endfor</td>
          </tr>
        @endfor
        </tbody>
      </table>
    </section>
  @endif
</div>
