@import dev.varve.server.RunRecord
@import dev.varve.server.page.PageFrame
@import java.util.List
@param PageFrame frame
@param List<RunRecord> runs
@template.layout(frame = frame, title = "Runs", section = "runs", content = @`
  <div class="heading"><h1>Runs</h1>@template.runButton(frame = frame, label = "Run everything", select = List.of())</div>
  <section id="runs" class="card" data-live>@template.runList(frame = frame, runs = runs)</section>
`)
