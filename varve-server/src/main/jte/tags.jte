@import dev.varve.Upkeep
@import dev.varve.server.page.PageFrame
@import dev.varve.server.view.Display
@import java.util.List
@param PageFrame frame
@param List<Upkeep.Tag> tags
@template.layout(frame = frame, title = "Tags", section = "tags", content = @`
  <div class="heading"><h1>Tags</h1></div>
  <section id="tags" class="card" data-live>
    @if(tags.isEmpty())
      <p class="quiet">There are none. <code>varve tag board-pack</code> names the lake as it is now, and what is restated afterwards is then listed here.</p>
    @else
      <table class="rows">
        <thead><tr><th class="wide">Tag</th><th>Made</th><th class="number">Tables</th></tr></thead>
        <tbody>
        @for(var tag : tags)
          <tr><td><a href="/tags/${Display.encoded(tag.name())}">${tag.name()}</a></td><td class="whole">${frame.time(tag.created())}</td>
            <td class="number" data-label="Tables">${tag.versions().size()}</td></tr>
        @endfor
        </tbody>
      </table>
    @endif
  </section>
`)
