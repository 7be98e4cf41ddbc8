@import dev.varve.Explanation
@import dev.varve.server.page.PageFrame
@import dev.varve.server.view.Display
@import dev.varve.server.view.Waterfall
@import dev.varve.shared.text.Words
@import dev.varve.shared.time.Slice
@import java.util.List
@import java.util.Map
@import java.util.Optional
@param PageFrame frame
@param String table
@param Slice slice
@param Map<String, String> typed
@param List<String> tags
@param Optional<Explanation> answer
@param String error
!{String link = Display.link(table, slice); int most = 20;}
@template.layout(frame = frame, title = "Why " + table + " has changed", section = "tables", content = @`
  @if(typed.get("pending").isEmpty())<h1>Why has <a href="${link}">${table} ${slice.label()}</a> changed?</h1>
  @else<h1>What is pending for <a href="${link}">${table} ${slice.label()}</a>?</h1>@endif
  <form class="card fields" method="post" action="${link}/why">
    @template.key(frame = frame)
    <label>Since<input name="since" list="tags" value="${typed.get("since")}" placeholder="its last change"></label>
    <label>Until<input name="until" list="tags" value="${typed.get("until")}" placeholder="now"></label>
    <label class="long">Measure<input name="measure" value="${typed.get("measure")}" placeholder="the sum of each number"></label>
    <label>Where<input name="where" value="${typed.get("where")}"></label>
    <label>By<input name="by" value="${typed.get("by")}"></label>
    @if(!typed.get("pending").isEmpty())<input type="hidden" name="pending" value="true">@endif
    <datalist id="tags">@for(String tag : tags)<option value="${tag}"></option>@endfor</datalist>
    <button class="primary">Explain</button>
  </form>
  <section class="card">
    <div id="part">
      @if(answer.isEmpty())
        <p class="notice failed" role="alert"><span class="message">${error}</span></p>
      @else
        !{var moved = answer.get().figures().stream().filter(Explanation.Figure::hasMoved).toList();}
        !{var still = answer.get().figures().stream().filter(figure -> !figure.hasMoved()).map(figure -> figure.name() + " = " + figure.format(figure.after())).toList();}
        @for(String warning : answer.get().warnings())<p class="notice stale">${warning}</p>@endfor
        @for(var figure : moved.stream().limit(most).toList())@template.waterfall(frame = frame, chart = Waterfall.of(answer.get(), figure))@endfor
        @if(moved.size() > most)<p class="quiet foot">These are the first ${most} of ${Display.number(moved.size())} figures that have moved, and <code>varve why</code> gives all.</p>@endif
        @if(!still.isEmpty())<p class="quiet foot">The same ${answer.get().since()} and ${answer.get().until()}: ${Words.cut(Words.list(still), 1000)}.</p>@endif
        @if(answer.get().figures().isEmpty())<p class="quiet">No row counts.</p>@endif
      @endif
    </div>
  </section>
`)
