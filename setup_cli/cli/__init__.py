"""The commands: parse, call, render. Nothing below this package prints or prompts."""
