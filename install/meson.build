# The executable lives in a folder that serves as JAVA_HOME. The rest of that folder is links: see docs/install.md.
fs = import('fs')
bindir = get_option('prefix') / get_option('bindir')
home_from_bindir = run_command('realpath', '-ms', '--relative-to', bindir, get_option('prefix') / installed_home,
  check: true).stdout().strip()
install_symlink('vm', install_dir: get_option('bindir'), pointing_to: home_from_bindir / 'bin/vm')

homes = [{'folder': installed_home, 'jdk': jdk_home, 'vm': 'vm'}]

supported = run_command('sed', '-nE', 's/^ +[{]([0-9]+), .*/\\1/p', files('../vm/known/tables/releases.h'),
  check: true).stdout().split()
named = {}

# The VM finds its home and its snapshot from the path of its executable, so each further home needs a copy of that.
foreach jdk : get_option('other_jdks')
  if not fs.is_absolute(jdk) or not fs.is_file(jdk / 'lib/modules') or not fs.is_file(jdk / 'release')
    error('other_jdks: "@0@" is not the absolute path of a JDK'.format(jdk))
  endif
  release = run_command('sed', '-n', 's/^JAVA_VERSION="\\([0-9]*\\).*/\\1/p', jdk / 'release', check: true).stdout().strip()
  if release not in supported
    error('other_jdks: "@0@" is not one of the releases @1@'.format(jdk, ', '.join(supported)))
  elif release in named
    error('other_jdks: "@0@" and "@1@" are both Java @2@; name one of each release'.format(named[release], jdk, release))
  endif
  named += {release: jdk}
  home = {'folder': installed_home + '-' + release, 'jdk': jdk, 'vm': 'vm-' + release}
  homes += home
  custom_target(home['vm'], input: vm_exe, output: home['vm'], command: ['cp', '@INPUT@', '@OUTPUT@'],
    install: true, install_dir: home['folder'] / 'bin')
  custom_target(home['vm'] + '-snapshot', output: home['vm'] + '.snapshot', command: [vm_exe, '-Xshare:dump=@OUTPUT@'],
    env: {'JAVA_HOME': jdk}, install: true, install_dir: home['folder'] / 'bin')
endforeach

commands = ['java']
foreach line : fs.read('../vm/launcher/jdk_tools.def').split('\n')
  commands += line.startswith('{') ? [line.split('"')[1]] : []
endforeach

foreach home : homes
  foreach name : commands
    if fs.exists(home['jdk'] / 'bin' / name)
      install_symlink(name, install_dir: home['folder'] / 'bin', pointing_to: home['vm'])
    endif
  endforeach

  # Link to everything in the JDK except its commands, HotSpot, the files that choose HotSpot, and dangling links.
  foreach folder, left_out : {'.': ['bin', 'lib'], 'lib': ['server', 'client', 'jvm.cfg', 'jvm.cfg-default']}
    foreach name : run_command('find', '-L', home['jdk'] / folder, '-mindepth', '1', '-maxdepth', '1', '!', '-type', 'l',
        '-printf', '%f\n', check: true).stdout().strip().split('\n')
      if name not in left_out
        path = folder == '.' ? name : folder / name
        install_symlink(name, install_dir: folder == '.' ? home['folder'] : home['folder'] / folder,
          pointing_to: home['jdk'] / path)
      endif
    endforeach
  endforeach
endforeach

custom_target('manual', input: 'vm.1.in', output: 'vm.1', capture: true,
  command: [files('write-manual'), vm_exe, '@INPUT@', meson.project_version(), get_option('prefix') / installed_home],
  install: true, install_dir: get_option('mandir') / 'man1')
