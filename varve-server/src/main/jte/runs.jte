@import dev.varve.LakeWriter
@import dev.varve.server.page.PageFrame
@import dev.varve.server.run.RunFilter
@import dev.varve.server.run.RunOutcome
@import dev.varve.server.run.RunRecord
@import dev.varve.server.view.Display
@import dev.varve.shared.text.Words
@import java.util.List
@import java.util.Map
@param PageFrame frame
@param List<RunRecord> runs
@param List<LakeWriter> writers
@param Boolean older
@param RunFilter filter
@param List<String> jobs
@param Map<String, String> typed
@param String error
!{String result = filter.verdict().map(Words::of).orElse(""); String job = filter.job().orElse(""); String link = "/runs?result=" + result + "&job=" + Display.encoded(job);}
@template.layout(frame = frame, title = "Runs", section = "runs", content = @`
  <div class="heading"><h1>Runs</h1></div>
  <form class="card fields" method="post" action="/runs" aria-label="Start a run">
    @template.key(frame = frame)
    <label class="long">Tables <input name="select" value="${typed.get("select")}" placeholder="all, or such as +gold.revenue" spellcheck="false"></label>
    <label>From <input name="from" value="${typed.get("from")}" placeholder="2020-06-01"></label>
    <label>To <input name="to" value="${typed.get("to")}" placeholder="2020-06-30"></label>
    <label class="check"><input type="checkbox" name="force" checked="${!typed.get("force").isEmpty()}"> Also what is fresh</label>
    <button class="primary">Run</button>
  </form>
  <p class="quiet">A range that goes beyond the newest delivery builds those slices too, and they stay.</p>
  @if(!error.isEmpty())<p class="notice failed" role="alert">${error}</p>@endif
  @template.writers(frame = frame, writers = writers)
  <section class="card">
    <form class="inline" action="/runs" role="search" data-filter>
      <label>Result <select name="result"><option value="">any</option>
        @for(RunOutcome verdict : RunOutcome.values())<option value="${Words.of(verdict)}" selected="${Words.of(verdict).equals(result)}">${verdict.label()}</option>@endfor</select></label>
      @if(!jobs.isEmpty())
        <label>Job <select name="job"><option value="">any</option>@for(String name : jobs)<option selected="${name.equals(job)}">${name}</option>@endfor</select></label>
      @endif
      <noscript><button>Find</button></noscript>
    </form>
    <div id="runs" data-live>
      @template.runList(frame = frame, runs = runs)
      @if(older || filter.before().isPresent())
        <p class="foot">@if(filter.before().isPresent())<a href="${link}">Newest</a> @endif @if(older)<a href="${link}&before=${runs.get(runs.size() - 1).id()}">Older</a>@endif</p>
      @endif
    </div>
  </section>
`)
