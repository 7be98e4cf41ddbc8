@import dev.varve.server.view.SliceChart
@param SliceChart plot
@param String figure
<div class="plot">
  <div class="axis"><span>${plot.top()}</span><span>${plot.bottom()}</span></div>
  <svg viewBox="0 0 ${plot.width()} 100" preserveAspectRatio="none" role="img" aria-label="${figure} for each slice, from ${plot.bottom()} to ${plot.top()}">
    <path class="missing" d="${plot.missing()}"></path><path class="pinned" d="${plot.bars()}"></path><path class="restated" d="${plot.restated()}"></path>
    <line x2="${plot.width()}" y1="${plot.zero()}" y2="${plot.zero()}"></line>
  </svg>
  <div class="ends">
    <span>${plot.first().toString()}${plot.fills() ? "" : " to " + plot.last()}</span>
    <ul class="legend">@if(!plot.restated().isEmpty())<li class="restated"><span></span>restated</li>@endif@if(!plot.missing().isEmpty())<li class="missing"><span></span>missing, failed or blocked</li>@endif</ul>
    <span>${plot.fills() ? plot.last().toString() : ""}</span>
  </div>
</div>
