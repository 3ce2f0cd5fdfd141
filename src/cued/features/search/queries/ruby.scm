(assignment left: (identifier) @variable right: (_) @value)
(assignment left: (instance_variable) @field right: (_) @value)

((call receiver: [(constant) (scope_resolution)] @type method: (_) @_name) @made (#eq? @_name "new"))
