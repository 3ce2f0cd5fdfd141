[(table . (_) @name) (table_array_element . (_) @name) (pair . (_) @name)] @key

(comment) @layout
[(string) (quoted_key) (bare_key)] @toml_string
[(integer) (float)] @number
