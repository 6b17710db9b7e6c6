"""All that needs the DOM: body, metadata, byline candidates and post records."""
