"""Words to typed queries and assertions.

1. `tokens` cuts the text into sentences and words.
2. `parsing` matches every pattern of `patterns/*.toml` everywhere, keeps the longest parts that cover a sentence,
   and tells what is stated from what is asked or only supposed.
3. `mentions` gives each place that is spoken of the conditions around it, and the words that no pattern read.
4. `asking` makes queries of them, for `questions`, and `stating` makes assertions.
"""
