@import dev.varve.Lineage
@import dev.varve.server.page.PageFrame
@import dev.varve.server.page.ResultGrid
@import dev.varve.server.page.Display
@import dev.varve.server.page.SliceView
@import dev.varve.server.page.SliceState
@import dev.varve.text.Words
@import java.util.Optional
@param PageFrame frame
@param SliceView view
@param Optional<Lineage> lineage
@param Optional<ResultGrid> rejects
!{var name = view.table().name(); String link = Display.link(name, view.slice());}
@template.layout(frame = frame, title = view.slice().in(name), section = "tables", content = @`
  <div class="heading">
    <h1><a href="${Display.link(name)}">${name.toString()}</a> ${view.slice().label()} <span class="badge ${view.state().css()}">${view.state().label()}</span></h1>
    @if(view.table().isBuilt())
      <form method="post" action="${link}"><input type="hidden" name="key" value="${frame.formKey()}"><button class="primary">Rebuild</button></form>
    @endif
  </div>
  <p class="quiet">
    @if(view.receipt().isEmpty())Nothing is stored for it yet.@elseif(view.table().isBuilt())${Words.count(view.receipt().get().rows(), "row")}, written in version ${view.receipt().get().version()}.@endif
    @if(view.state() == SliceState.BLOCKED)It waits for an input that has failed, or has not come.
    @elseif(view.state() == SliceState.STALE)Its query or an input has changed, and the next run brings it up to date.
    @elseif(view.state() == SliceState.FALLEN_BACK)An input has no delivery of this date, so an earlier one was used.
    @elseif(view.state() == SliceState.FROZEN)It is stale, and <code>freeze_after</code> holds it. Rebuilding overrides that.
    @elseif(view.state() == SliceState.PINNED)It keeps to its pinned inputs, also when it is rebuilt.
    @endif
  </p>
  @template.problems(problems = view.problems())
  @if(lineage.isPresent())
    <section class="card scroll">
      <h2>Receipt</h2>
      <ul class="tree">@template.lineage(lineage = lineage.get())</ul>
      @if(view.query().isPresent())<h3>The query that made it</h3><pre>${view.query().get()}</pre>@endif
    </section>
  @endif
  @if(rejects.isPresent())
    <section class="card"><h2>Rejects</h2>@template.grid(grid = rejects.get(), label = "Rejects")</section>
  @endif
  @if(view.before().isPresent())
    <section class="card">
      <h2>Changes since ${view.before().get().toString()}</h2>
      <p data-part="${link}/diff"><a href="${link}/diff">Compare the two</a></p>
    </section>
  @endif
`)
