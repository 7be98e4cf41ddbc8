@import dev.varve.server.view.Display
@import dev.varve.server.view.Problem
@import dev.varve.server.view.State
@import dev.varve.shared.text.Words
@import java.util.List
@param List<Problem> problems
@param int most = 5
@for(var problem : problems.subList(0, Math.min(problems.size(), most)))
  <p class="notice ${problem.state().word()}"><a href="${Display.link(problem.table(), problem.slices().get(0))}">${problem.where()}</a>${problem.state() == State.BLOCKED ? " is blocked" : " failed"}
    <span class="message">${problem.message()}</span></p>
@endfor
@if(problems.size() > most)
  <details id="more-problems"><summary>${Words.count(problems.size() - most, "more problem")}</summary>
    @template.problems(problems = problems.subList(most, Math.min(problems.size(), 200)), most = 200)
    @if(problems.size() > 200)<p class="quiet">Each slice's page has the others.</p>@endif
  </details>
@endif
