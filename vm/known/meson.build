vm_sources += files('known.cpp', 'special_members.cpp', 'tables/intrinsics.cpp', 'tables/members.cpp')
