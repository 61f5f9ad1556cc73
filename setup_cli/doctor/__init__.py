"""Small named checks. Each returns findings with their fix; none prints, and only a repair changes anything."""
