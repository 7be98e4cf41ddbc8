@import dev.varve.server.run.RunRecord
@import dev.varve.shared.text.Words
@param RunRecord run
<span class="badge ${Words.of(run.verdict())}">${run.verdict().label()}</span>
