@import dev.varve.server.page.PageFrame
@import dev.varve.server.view.Display
@import dev.varve.server.view.Rejects
@import dev.varve.shared.text.Words
@import dev.varve.shared.time.Slice
@param PageFrame frame
@param Rejects rejects
!{String name = rejects.table().name();}
@template.layout(frame = frame, title = "Rejects of " + name, section = "tables", content = @`
  <div class="heading">
    <h1>Rejects of <a href="${rejects.slice().map(slice -> Display.link(name, slice)).orElse(Display.link(name))}">${name} ${rejects.slice().map(Slice::label).orElse("")}</a></h1>
  </div>
  <section class="card">
    <div id="part" data-live>
      @if(!rejects.rows().rows().isEmpty())
        <div role="region" aria-label="Rejects"><table class="rows">
          <thead><tr><th>Where</th><th>Why</th><th>The row</th></tr></thead>
          <tbody>
          @for(var row : rejects.each())
            <tr><td class="name quiet">${row.place()}</td><td class="line">${row.reason()}</td><td class="line raw">@template.value(text = row.raw())</td></tr>
          @endfor
          </tbody>
        </table></div>
      @endif
      <p class="quiet foot">
        @if(rejects.rows().rows().isEmpty())${Words.count(rejects.total(), "rejected row")}.@else Rows ${Display.number(rejects.skipped() + 1)} to ${Display.number(rejects.last())} of ${Display.number(rejects.total())}.@endif
        @if(rejects.skipped() > 0)<a href="${rejects.link(Math.min(rejects.skipped(), rejects.total()) - Rejects.PAGE)}">Previous</a>@endif
        @if(rejects.last() < rejects.total())<a href="${rejects.link(rejects.last())}">Next</a>@endif
      </p>
    </div>
  </section>
`)
