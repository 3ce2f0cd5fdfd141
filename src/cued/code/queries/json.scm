(pair key: (_) @name) @key

(comment) @layout
(string) @json_string
(number) @number
