@import dev.varve.shared.text.Words
@param String text
@if(text.length() > 200)<details><summary>${Words.cut(text, 200)}</summary>${text}</details>@else${text}@endif