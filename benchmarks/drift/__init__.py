"""How well anchors tell real changes from noise, on consecutive releases of real packages."""
