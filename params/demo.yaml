# The bundled corpus: synthetic spelled letters and digits. Every setting is at its default.
corpus: demo
