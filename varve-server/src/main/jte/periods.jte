@import dev.varve.Periods
@import dev.varve.Slices
@import dev.varve.Status
@import dev.varve.server.page.PageFrame
@import dev.varve.server.view.Display
@import java.util.List
@import java.util.Optional
@param PageFrame frame
@param List<Status.Table> tables
@param String period
@param String select
@param Optional<Periods.Report> report
@param String error
@template.layout(frame = frame, title = "Periods", section = "periods", content = @`
  <div class="heading"><h1>Periods</h1></div>
  <form class="card fields" method="post" action="/periods">
    @template.key(frame = frame)
    <label>Period<input name="period" value="${period}" placeholder="2024-03 or 2024-Q1" required></label>
    <label class="long">Models<input name="select" value="${select}" placeholder="all"></label>
    <label class="check"><input type="checkbox" name="allow_missing" value="true">Allow missing deliveries</label>
    <button class="primary">Close</button>
    <button name="reopen" value="true">Reopen</button>
  </form>
  @if(!error.isEmpty())<p class="notice failed" role="alert"><span class="message">${error}</span></p>@endif
  @if(report.isPresent())
    <p class="notice closed" role="status">${report.get().period()} is
      @if(report.get().tag() == null)open. <a href="/runs">The next run</a> restates what was pending.
      @else closed, and tagged as <a href="/tags/${Display.encoded(report.get().tag())}">${report.get().tag()}</a>.@endif</p>
  @endif
  <section id="periods" class="card" data-live>
    @if(tables.isEmpty())
      <p class="quiet">Nothing is closed, and no delivery is missing. A closed slice keeps its rows through any correction or edit, until its period is reopened.</p>
    @else
      <table class="rows">
        <thead><tr><th>Table</th><th>Closed</th><th>Pending</th><th class="wide">Missing</th></tr></thead>
        <tbody>
        @for(var table : tables)
          <tr><td><a href="${Display.link(table.table())}">${table.table()}</a></td>
            <td data-label="Closed">${Slices.fold(table.closed())}</td>
            <td data-label="Pending">@if(!table.pending().isEmpty())<a href="${Display.link(table.table(), table.pending().get(0))}">${Slices.fold(table.pending())}</a>@endif</td>
            <td data-label="Missing">${Slices.fold(table.missing())}</td></tr>
        @endfor
        </tbody>
      </table>
    @endif
  </section>
`)
