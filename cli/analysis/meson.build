subdir('scopes')
subdir('source')
subdir('summary')
subdir('comparison')
