# The oldest C library that the package runs with: that of RHEL 8.
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
python: ["3.13"]
