@import dev.varve.server.page.Display
@import dev.varve.server.page.SliceView
@import dev.varve.text.Words
@import java.util.List
@param List<SliceView.Problem> problems
@for(var problem : problems.subList(0, Math.min(problems.size(), 10)))
  <p class="notice failed"><a href="${Display.link(problem.table(), problem.slices().get(0))}">${problem.where()}</a>
    <span class="message">${problem.message()}</span></p>
@endfor
@if(problems.size() > 10)<p class="quiet">${Words.count(problems.size() - 10, "more failure")}; each table's calendar has them all.</p>@endif
