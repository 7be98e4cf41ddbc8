@import dev.varve.LakeWriter
@import dev.varve.ProjectInfo
@import dev.varve.server.job.Scheduler
@import dev.varve.server.page.PageFrame
@import dev.varve.server.run.RunRecord
@import dev.varve.server.view.Display
@import dev.varve.server.view.Overview
@import dev.varve.server.view.State
@import dev.varve.shared.text.Words
@import java.util.List
@param PageFrame frame
@param Overview overview
@param Integer most
@param List<Scheduler.Standing> jobs
@param List<LakeWriter> writers
@param List<RunRecord> runs
@param List<ProjectInfo.Share> shares
!{var filter = overview.filter(); var found = overview.found(); long urgent = overview.tablesThatAre(State.FAILED) + overview.tablesThatAre(State.OVERDUE);}
@template.layout(frame = frame, title = (urgent == 0 ? "" : "(" + urgent + ") ") + frame.project(), section = "tables", content = @`
  <div class="heading"><h1>Tables</h1>@template.runButton(frame = frame, label = "Run everything", select = "")</div>
  <div id="standing" data-live>
    <nav class="tiles" aria-label="Tables by state">
      @for(State state : List.of(State.FAILED, State.OVERDUE, State.BLOCKED, State.STALE, State.REJECTS, State.FALLEN_BACK, State.FRESH))
        !{long count = overview.tablesThatAre(state);}
        <a class="card ${count > 0 ? state.word() : "none"}" href="/?state=${state.word()}#find" aria-current="${filter.state().equals(state.word()) ? "true" : "false"}"><b>${Display.number(count)}</b> ${state.label()}</a>
      @endfor
    </nav>
    @template.problems(problems = overview.failures(), most = 3)
  </div>
  @template.writers(frame = frame, writers = writers)
  <div id="jobs" data-live>@if(!jobs.isEmpty())<section class="card"><h2>Jobs</h2>@template.jobs(frame = frame, jobs = jobs)</section>@endif</div>
  <section id="find" class="card">
    <form class="fields" action="/#find" role="search" data-filter>
      <label class="long">Search <input type="search" name="q" value="${filter.search()}" placeholder="part of a name, or +gold.revenue+" spellcheck="false" autocomplete="off"></label>
      <label>State <select name="state"><option value="">any</option>
        @for(State state : State.values())<option value="${state.word()}" selected="${state.word().equals(filter.state())}">${state.label()}</option>@endfor</select></label>
      <label>Schema <select name="schema"><option value="">any</option>
        @for(String schema : overview.schemas())<option selected="${schema.equals(filter.schema())}">${schema}</option>@endfor</select></label>
      @if(!overview.tags().isEmpty())<label>Tag <select name="tag"><option value="">any</option>
        @for(String tag : overview.tags())<option selected="${tag.equals(filter.tag())}">${tag}</option>@endfor</select></label>@endif
      @if(!overview.owners().isEmpty())<label>Owner <select name="owner"><option value="">any</option>
        @for(String owner : overview.owners())<option selected="${owner.equals(filter.owner())}">${owner}</option>@endfor</select></label>@endif
      <noscript><button>Find</button></noscript>
    </form>
    <div id="graph" data-live>@if(overview.graph().isPresent() && !overview.graph().get().edges().isEmpty())@template.graph(graph = overview.graph().get(), focus = filter.search().replace("+", ""))@endif</div>
    <div id="tables" data-live>
      @if(!found.isEmpty())
        <table class="rows" aria-label="Tables">
          <thead><tr><th>Table</th><th>State</th><th>Kind</th>@if(!overview.owners().isEmpty())<th>Owner</th>@endif<th>Slices</th><th class="number">Rows</th></tr></thead>
          <tbody>
          @for(var table : found.subList(0, Math.min(most, found.size())))
            <tr>
              <td class="name"><a href="${Display.link(table.name())}">${table.name()}</a></td>
              <td>@template.badge(table = table)</td>
              <td class="quiet minor">${table.status().kind()}</td>
              @if(!overview.owners().isEmpty())<td class="quiet minor">${table.owner().orElse("")}</td>@endif
              <td class="whole minor">${table.span()}</td>
              <td class="number minor">${table.exists() ? Display.number(table.status().rows()) : ""}</td>
            </tr>
          @endfor
          </tbody>
        </table>
      @endif
      <p class="quiet foot" role="status">
        @if(found.isEmpty())No table matches.@elseif(found.size() > most)The ${most} most urgent of <a href="/?all=true#find">all ${found.size()} tables</a>.@else${Words.count(found.size(), "table")}.@endif
        @if(found.size() > Overview.MOST_DRAWN)Narrow them down to ${Overview.MOST_DRAWN} for a graph.@endif
        @if(!filter.isEmpty())<a href="/#find">Clear the search</a>@endif
      </p>
    </div>
  </section>
  <section id="runs" class="card" data-live><h2>Latest runs</h2>@template.runList(frame = frame, runs = runs)</section>
  <div id="shares" data-live>@if(!shares.isEmpty())
    <section class="card">
      <h2>Shares</h2>
      <table class="rows">
        <thead><tr><th>Share</th><th>Tables</th><th>Profile files</th></tr></thead>
        <tbody>
        @for(var share : shares)
          <tr><td class="name">${share.name()}</td><td class="name">${Words.list(share.tables())}</td>
            <td>@for(String name : share.tokens().keySet())<a href="/recipients/${name}/profile">${name}</a> @endfor</td></tr>
        @endfor
        </tbody>
      </table>
    </section>
  @endif</div>
`)
