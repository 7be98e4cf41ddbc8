@import dev.varve.server.view.Display
@import dev.varve.server.view.State
@import dev.varve.server.view.TableView
@import dev.varve.shared.text.Words
@param TableView table
@if(table.hasState())<span class="badge ${table.state().word()}">${table.label()}</span>@endif
@if(table.status().overdue() && table.state() != State.OVERDUE)<span class="badge overdue">overdue</span>@endif
@if(table.rejected() > 0)<a class="badge rejects" href="${Display.link(table.name())}/rejects">${Words.count(table.rejected(), "reject")}</a>@endif
