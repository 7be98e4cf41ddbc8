@import dev.varve.Restatement
@import dev.varve.Upkeep
@import dev.varve.server.page.PageFrame
@import dev.varve.server.view.Display
@import java.util.stream.Stream
@param PageFrame frame
@param Upkeep.Tag tag
@param Restatement restated
!{int most = 500;}
@template.layout(frame = frame, title = tag.name(), section = "tags", content = @`
  <div class="heading"><h1>${tag.name()}</h1><span class="quiet">Made ${frame.time(tag.created())}</span></div>
  @for(String warning : restated.warnings())<p class="notice stale">${warning}</p>@endfor
  <section class="card">
    <h2>Restated since</h2>
    @if(restated.slices().isEmpty())
      <p class="quiet">Nothing. Every slice that it names holds the same values now.</p>
    @else
      <table class="rows" aria-label="Restated slices">
        <thead><tr><th class="wide">Slice</th><th class="number">Added</th><th class="number">Removed</th><th class="number">Changed</th><th></th></tr></thead>
        <tbody>
        @for(var each : restated.slices().stream().limit(most).toList())
          !{String link = Display.link(each.table(), each.slice());}
          <tr><td class="name"><a href="${link}">${each.table()} ${each.slice()}</a></td>
            @for(Long rows : Stream.of(each.added(), each.removed(), each.changed()).toList())<td class="number">${rows == null ? "?" : Display.number(rows)}</td>@endfor
            <td><a href="${link}/why?since=${Display.encoded(tag.name())}">Why?</a></td></tr>
        @endfor
        </tbody>
      </table>
      @if(restated.slices().size() > most)<p class="quiet foot">These are the first ${most} of ${Display.number(restated.slices().size())}, and <code>varve restated</code> gives all.</p>@endif
    @endif
  </section>
  @if(!restated.copies().isEmpty())
    <section class="card">
      <h2>Published copies that are out of date</h2>
      <table class="rows" aria-label="Outdated copies">
        <thead><tr><th>Target</th><th>Slice</th><th class="wide">File</th></tr></thead>
        <tbody>
        @for(var copy : restated.copies().stream().limit(most).toList())
          <tr><td>${copy.target()}</td><td class="name">${copy.table()} ${copy.slice()}</td><td class="line">${copy.file()}</td></tr>
        @endfor
        </tbody>
      </table>
      @if(restated.copies().size() > most)<p class="quiet foot">These are the first ${most} of ${Display.number(restated.copies().size())}.</p>@endif
    </section>
  @endif
`)
