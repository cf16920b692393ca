Name:           ferrule
Version:        0.1.0
Release:        1%{?dist}
Summary:        Turns running Linux servers into Kubernetes Nodes and Cluster API Machines
License:        Apache-2.0
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc
BuildRequires:  make
BuildRequires:  pkgconfig(cmocka)
BuildRequires:  pkgconfig(jansson)
BuildRequires:  pkgconfig(libcrypto) >= 3
BuildRequires:  pkgconfig(libcurl) >= 7.76
BuildRequires:  pkgconfig(libmicrohttpd) >= 0.9.72
BuildRequires:  pkgconfig(libmnl)
BuildRequires:  pkgconfig(libsystemd) >= 249
BuildRequires:  pkgconfig(libudev)
BuildRequires:  pkgconfig(yaml-0.1)
BuildRequires:  pkgconfig(zlib)
BuildRequires:  systemd-rpm-macros

%bcond_without check

%global common_description %{expand:
Ferrule turns servers that already run Linux into Kubernetes Nodes and
Cluster API Machines, with no BMC, PXE or SSH.}

%description %{common_description}

%package agent
Summary:        Host agent that makes a server a Kubernetes Node and Cluster API Machine
Requires(pre):  shadow-utils
Requires:       dbus
Requires:       jq
Requires:       procps-ng
Requires:       /usr/bin/curl
Requires:       util-linux
Recommends:     e2fsprogs systemd-udev xfsprogs
Suggests:       ethtool fwupd ipmitool lldpd nvme-cli smartmontools
%{?systemd_requires}

%description agent %{common_description}

This package has the service that inspects the hardware, reports readiness
and runs bootstrap data, and the ferrulectl command.

%package controller
Summary:        Controller that links servers to Kubernetes Nodes and Machines
%{?systemd_ordering}

%description controller %{common_description}

This package has the controller, for running it outside a cluster.

%prep
%autosetup

%build
%configure
%make_build

%install
%make_install
install -d %{buildroot}%{_sysconfdir}/ferrule/agent.d
install -d -m 0700 %{buildroot}%{_sharedstatedir}/ferrule

# Files named after the controller are its package's. All the rest are the agent's.
# Man pages get a star, because they are compressed later.
find %{buildroot} \( ! -type d -printf '/%%P\n' \) -o \( -path '%{buildroot}/usr/*/ferrule*' -printf '%%%%dir /%%P\n' \) |
    sed '\|^%{_mandir}/|s/$/*/' >all.files
grep ferrule-controller all.files >controller.files
grep -v ferrule-controller all.files >agent.files

%check
%if %{with check}
%make_build check
%endif

%pre agent
getent group ferrule >/dev/null || groupadd --system ferrule

%post agent
%systemd_post ferrule-agent.socket ferrule-agent.service

%preun agent
%systemd_preun ferrule-agent.socket ferrule-agent.service

%postun agent
%systemd_postun_with_restart ferrule-agent.service

%post controller
%systemd_post ferrule-controller.service

%preun controller
%systemd_preun ferrule-controller.service

%postun controller
%systemd_postun_with_restart ferrule-controller.service

%files agent -f agent.files
%license LICENSE
%dir %{_sysconfdir}/ferrule
%dir %{_sysconfdir}/ferrule/agent.d
%dir %attr(0700, root, root) %{_sharedstatedir}/ferrule

%files controller -f controller.files
%license LICENSE
%dir %{_sysconfdir}/ferrule

%changelog
* Fri Dec 25 2026 Ferrule maintainers <maintainers@ferrule.invalid> - 0.1.0-1
- First release.
