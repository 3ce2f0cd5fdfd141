[(parameter_declaration type: (_) @type declarator: (_) @variable) (declaration type: (_) @type declarator: (_) @variable)]
(field_declaration type: (_) @type declarator: (_) @field)
(type_parameter_declaration (type_identifier) @generic)
