<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="{{ site.texts.lang }}">
  <id>{{ origin }}/{{ site.path }}/</id>
  <title>{{ site.outlet.name }}</title>
  <subtitle>{{ site.texts.labels.invented }}</subtitle>
  <author><name>{{ site.outlet.name }}</name></author>
  <link href="{{ origin }}/{{ site.path }}/"/>
  <updated>{{ site.pieces[0].published.isoformat() }}</updated>
  {% for piece in site.pieces %}
  <entry>
    <id>{{ origin }}/{{ site.path }}/{{ piece.path }}</id>
    <title>{{ piece.headline }}</title>
    <link href="{{ origin }}/{{ site.path }}/{{ piece.path }}"/>
    <category term="{{ piece.section }}"/>
    <published>{{ piece.published.isoformat() }}</published>
    <updated>{{ piece.published.isoformat() }}</updated>
  </entry>
  {% endfor %}
</feed>
