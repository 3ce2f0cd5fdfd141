(field_definition property: (_) @field value: (_) @value)
(assignment_expression left: (member_expression object: (this) property: (_) @field) right: (_) @value)
