/** How software is obtained on this system. */

export const HOW_TO_INSTALL = {
  compiler: 'Debian and Ubuntu: `sudo apt install g++ make`; Fedora: `sudo dnf install gcc-c++ make`',
  python: 'Debian and Ubuntu: `sudo apt install python3 python3-venv`; elsewhere: https://www.python.org/downloads',
  nvidiaDriver: 'Ubuntu: `sudo ubuntu-drivers install`; elsewhere: https://www.nvidia.com/drivers',
};

/** The tag of the wheel that headers are taken from. They are the same in every wheel, so any machine takes this one. */
export const HEADER_WHEEL_TAG = 'manylinux2014_x86_64';
