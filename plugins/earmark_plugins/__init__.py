"""The built-in plugins. They use only what `earmark` exports, like anyone else's."""
