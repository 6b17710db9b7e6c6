<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0">
  <channel>
    <title>{{ site.outlet.name }}</title>
    <link>{{ origin }}/{{ site.path }}/</link>
    <description>{{ site.texts.labels.invented }}</description>
    <language>{{ site.texts.lang }}</language>
    {% for piece in site.pieces %}
    <item>
      <title>{{ piece.headline }}</title>
      <link>{{ origin }}/{{ site.path }}/{{ piece.path }}</link>
      <category>{{ piece.section }}</category>
      <pubDate>{{ piece.published | rfc822 }}</pubDate>
    </item>
    {% endfor %}
  </channel>
</rss>
