@import com.fasterxml.jackson.databind.JsonNode
@import dev.varve.server.RunRecord
@param RunRecord run
!{JsonNode progress = run.json().path("progress");}
@if(run.state() == RunRecord.State.RUNNING)
  <progress aria-label="Slices done" value="${progress.path("done").asInt()}" max="${Math.max(1, progress.path("planned").asInt())}"></progress>
  <span class="quiet">${progress.path("done").asInt()} of ${progress.path("planned").asInt()} · ${progress.path("doing").asText()}</span>
@endif
