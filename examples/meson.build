subdir('demo')

foreach name : ['labels', 'session', 'tags']
  executable(name + '-example', name + '.c', dependencies: [vktally_header, vulkan_loader, threads])
endforeach
