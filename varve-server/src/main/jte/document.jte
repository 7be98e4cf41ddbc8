@import gg.jte.Content
@param String title
@param Content content
<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${title} · Varve</title>
  <link rel="icon" href="/assets/varve.svg">
  <link rel="stylesheet" href="/assets/varve.css">
  <script type="module" src="/assets/varve.js"></script>
</head>
<body>${content}</body>
</html>
