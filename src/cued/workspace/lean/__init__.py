"""Stand-ins for the standard modules that would take a third of a hook's time to import.

Code on a hook's path imports these in their place. Each behaves as the real one does, as far as it goes.
"""
