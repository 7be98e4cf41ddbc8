@import com.fasterxml.jackson.databind.JsonNode
@import dev.varve.server.run.RunRecord
@import dev.varve.shared.text.Words
@param RunRecord run
!{JsonNode progress = run.json().path("progress"); String doing = progress.path("doing").asText();}
@if(run.state() == RunRecord.State.RUNNING)
  <progress aria-label="Progress" value="${progress.path("share").asDouble()}"></progress>
  <span class="quiet">${progress.path("tables_done").asInt()} of ${Words.count(progress.path("tables").asInt(), "table")}, ${Words.count(progress.path("done").asInt(), "slice")}${doing.isEmpty() ? "" : " · " + doing}</span>
@endif
@if(!progress.path("waiting").asText().isEmpty())<span class="quiet message">${progress.path("waiting").asText()}</span>@endif
