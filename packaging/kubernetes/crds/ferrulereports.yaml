apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ferrulereports.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: FerruleReport
    listKind: FerruleReportList
    plural: ferrulereports
    singular: ferrulereport
    categories:
      - ferrule
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Ready
          type: boolean
          jsonPath: .status.ready
        - name: Node
          type: string
          jsonPath: .status.node.name
        - name: Product
          type: string
          jsonPath: .status.inventory.system.product
        - name: BIOS
          type: string
          jsonPath: .status.inventory.firmware.version
        - name: Agent
          type: string
          jsonPath: .status.agentVersion
        - name: Kernel
          type: string
          jsonPath: .status.inventory.os.kernel
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: What the agent of the FerruleHost of the same name says about it. The controller creates
            it, and the agent writes its status.
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            status:
              description: 'What the agent says. It is a claim: the controller checks it against the Node before
                linking.'
              type: object
              properties:
                ready:
                  description: Whether no check fails, leaving aside those that are ignored.
                  type: boolean
                checks:
                  description: The readiness checks.
                  type: array
                  maxItems: 64
                  items:
                    type: object
                    properties:
                      name:
                        description: The check's name.
                        type: string
                        maxLength: 63
                      result:
                        description: Only Fail makes the host unready.
                        type: string
                        enum:
                          - Pass
                          - Warn
                          - Fail
                          - Unknown
                      message:
                        description: What was found.
                        type: string
                        maxLength: 512
                      remedy:
                        description: What to do about it.
                        type: string
                        maxLength: 256
                      hardware:
                        description: Whether it feeds the HardwareHealthy condition.
                        type: boolean
                      ignored:
                        description: Whether the host's spec.ignoreChecks names it.
                        type: boolean
                node:
                  description: The Node that this host is, or would be.
                  type: object
                  properties:
                    name:
                      description: The Node's name.
                      type: string
                      maxLength: 253
                    source:
                      description: 'Where the name comes from: Configuration, KubeletCertificate, KubeletFlag or
                        Hostname.'
                      type: string
                      maxLength: 128
                    joined:
                      description: Whether the host carries a kubelet's credential.
                      type: boolean
                bootID:
                  description: The kernel's boot ID, which the Node's must equal.
                  type: string
                  maxLength: 128
                machineID:
                  description: The content of /etc/machine-id. It need not be unique, and nothing is matched by it.
                  type: string
                  maxLength: 128
                addresses:
                  description: The host's own addresses, those of the default route's interface first. Pod interfaces,
                    link-local and temporary addresses, and virtual IPs are left out.
                  type: array
                  maxItems: 64
                  items:
                    type: object
                    properties:
                      address:
                        description: An IPv4 or IPv6 address.
                        type: string
                        maxLength: 128
                      prefixLength:
                        description: The length of its network's prefix.
                        type: integer
                        format: int64
                      interface:
                        description: The port, bond, bridge or VLAN that has it.
                        type: string
                        maxLength: 128
                      mac:
                        description: That interface's current hardware address.
                        type: string
                        maxLength: 128
                      speedMbps:
                        description: That interface's speed, in Mbit/s.
                        type: integer
                        format: int64
                agentVersion:
                  description: The agent's version.
                  type: string
                  maxLength: 128
                capabilities:
                  description: What the agent can be asked to do, such as bootstrap and adopt.
                  type: array
                  maxItems: 32
                  items:
                    type: string
                    maxLength: 63
                profiles:
                  description: The FerruleHostProfiles that the host has, or is to have.
                  type: array
                  maxItems: 64
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: {description: The profile., type: string, maxLength: 253}
                      version: {description: The version that is in force., type: string, maxLength: 64}
                      refusedVersion: {description: A version that was refused., type: string, maxLength: 64}
                      message: {description: "Why, or what the ordered version waits for.", type: string, maxLength: 1024}
                hardwareHash:
                  description: The value of the host's spec.acceptedHardware that would make the current hardware
                    the baseline.
                  type: string
                  maxLength: 128
                assignment:
                  description: The host's progress with its assignment.
                  type: object
                  properties:
                    id:
                      description: The assignment's ID.
                      type: string
                      maxLength: 128
                    state:
                      description: Waiting, Preparing, Running, Succeeded, Failed, Releasing, ReleaseFailed or Released.
                      type: string
                      maxLength: 63
                    reason:
                      description: The cause, in CamelCase.
                      type: string
                      maxLength: 128
                    message:
                      description: A human-readable message. With Succeeded, a warning.
                      type: string
                      maxLength: 4096
                    step:
                      description: The step that runs, or that failed.
                      type: string
                      maxLength: 1024
                    exitStatus:
                      description: The exit status of the step that failed.
                      type: integer
                      format: int64
                    adopted:
                      description: Whether the Node was adopted. It is given only while the host has no assignment.
                      type: boolean
                    output:
                      description: On failure, and only with bootstrap.reportOutput, the last 2 KiB of output, masked.
                      type: string
                      maxLength: 4096
                redirect:
                  description: Where a redirect sends the agent. It is here until the agent has switched.
                  type: object
                  properties:
                    server: {description: The next API server., type: string, maxLength: 512}
                    namespace: {description: The next namespace., type: string, maxLength: 63}
                    reason: {description: What the agent waits for there., type: string, maxLength: 63}
                    message: {description: A human-readable message., type: string, maxLength: 2048}
                work:
                  description: The host's progress with each order in its FerruleHost's status.work.
                  type: array
                  maxItems: 2
                  items:
                    type: object
                    properties:
                      id:
                        description: The order's ID.
                        type: string
                        maxLength: 128
                      state:
                        description: Waiting, Preparing, Running, Succeeded or Failed.
                        type: string
                        maxLength: 63
                      reason:
                        description: The cause, in CamelCase.
                        type: string
                        maxLength: 128
                      message:
                        description: A human-readable message. With Succeeded, a warning.
                        type: string
                        maxLength: 4096
                      step:
                        description: The step that runs, or that failed.
                        type: string
                        maxLength: 1024
                      exitStatus:
                        description: The exit status of the step that failed.
                        type: integer
                        format: int64
                      adopted:
                        description: Whether the Node was adopted. It is given only while the host has no assignment.
                        type: boolean
                      output:
                        description: On failure, and only with bootstrap.reportOutput, the last 2 KiB of output.
                        type: string
                        maxLength: 4096
                inventory:
                  description: What the host is made of. An unknown value is left out.
                  type: object
                  properties:
                    system:
                      description: The server, as its firmware names it. Vendors' placeholders are left out.
                      type: object
                      properties:
                        vendor:
                          description: The maker.
                          type: string
                          maxLength: 128
                        product:
                          description: The model.
                          type: string
                          maxLength: 128
                        sku:
                          description: The maker's stock number.
                          type: string
                          maxLength: 128
                        serial:
                          description: The serial number.
                          type: string
                          maxLength: 128
                        uuid:
                          description: The SMBIOS UUID, in lower case. It need not be unique.
                          type: string
                          maxLength: 128
                        virtualization:
                          description: The hypervisor, such as kvm, vmware, microsoft, xen, amazon, google or other.
                            Left out on bare metal.
                          type: string
                          maxLength: 128
                        board:
                          description: The mainboard.
                          type: object
                          properties:
                            vendor:
                              description: The maker.
                              type: string
                              maxLength: 128
                            product:
                              description: The model.
                              type: string
                              maxLength: 128
                            serial:
                              description: The serial number.
                              type: string
                              maxLength: 128
                        chassis:
                          description: The enclosure.
                          type: object
                          properties:
                            type:
                              description: Its kind, such as Rack Mount or Blade.
                              type: string
                              maxLength: 128
                            serial:
                              description: The serial number.
                              type: string
                              maxLength: 128
                            assetTag:
                              description: The owner's asset tag.
                              type: string
                              maxLength: 128
                    firmware:
                      description: The BIOS, and other firmware.
                      type: object
                      properties:
                        vendor:
                          description: The BIOS's maker.
                          type: string
                          maxLength: 128
                        version:
                          description: The BIOS's version.
                          type: string
                          maxLength: 128
                        date:
                          description: The BIOS's release date, as YYYY-MM-DD.
                          type: string
                          maxLength: 128
                        bootMode:
                          description: UEFI or BIOS. Left out where the machine has neither.
                          type: string
                          maxLength: 128
                        secureBoot:
                          description: Whether UEFI Secure Boot is on.
                          type: boolean
                        components:
                          description: Firmware that the inspect hooks found.
                          type: array
                          maxItems: 128
                          items:
                            type: object
                            properties:
                              name:
                                description: What it is.
                                type: string
                                maxLength: 128
                              version:
                                description: The version that runs.
                                type: string
                                maxLength: 128
                              vendor:
                                description: The maker.
                                type: string
                                maxLength: 128
                              device:
                                description: The device that has it, where several have one name.
                                type: string
                                maxLength: 128
                              availableVersion:
                                description: A newer version that could be installed.
                                type: string
                                maxLength: 128
                              source:
                                description: The hook that found it.
                                type: string
                                maxLength: 128
                    cpu:
                      description: The CPUs that are online.
                      type: object
                      properties:
                        architecture:
                          description: 'As Kubernetes names it: amd64, arm64, ppc64le, s390x or riscv64.'
                          type: string
                          maxLength: 128
                        vendor:
                          description: The maker.
                          type: string
                          maxLength: 128
                        model:
                          description: The model. Several kinds of core are joined with a plus sign.
                          type: string
                          maxLength: 128
                        sockets:
                          description: The number of packages.
                          type: integer
                          format: int64
                        cores:
                          description: The number of cores in all of them.
                          type: integer
                          format: int64
                        threads:
                          description: The number of logical CPUs.
                          type: integer
                          format: int64
                        microcode:
                          description: The microcode's revision.
                          type: string
                          maxLength: 128
                        features:
                          description: Notable features, by the kernel's names.
                          type: array
                          maxItems: 64
                          items:
                            type: string
                            maxLength: 128
                    numa:
                      description: NUMA nodes, also those without CPUs.
                      type: array
                      maxItems: 128
                      items:
                        type: object
                        properties:
                          id:
                            description: The kernel's number for it.
                            type: integer
                            format: int64
                          cpus:
                            description: Its logical CPUs, such as 0-15,32-47.
                            type: string
                            maxLength: 1024
                          memoryBytes:
                            description: The memory that the kernel can use on it.
                            type: integer
                            format: int64
                    memory:
                      description: Main memory.
                      type: object
                      properties:
                        totalBytes:
                          description: What the kernel can use.
                          type: integer
                          format: int64
                        installedBytes:
                          description: The sum of the modules, less persistent ones.
                          type: integer
                          format: int64
                        persistentBytes:
                          description: The sum of the pmem block devices.
                          type: integer
                          format: int64
                        slots:
                          description: The number of slots, full or empty.
                          type: integer
                          format: int64
                        modules:
                          description: The modules that are fitted.
                          type: array
                          maxItems: 256
                          items:
                            type: object
                            properties:
                              locator:
                                description: The slot's label. It need not be unique.
                                type: string
                                maxLength: 128
                              bank:
                                description: The bank's label.
                                type: string
                                maxLength: 128
                              sizeBytes:
                                description: The size.
                                type: integer
                                format: int64
                              type:
                                description: Such as DDR4.
                                type: string
                                maxLength: 128
                              speedMTs:
                                description: The configured speed, else the rated one, in MT/s.
                                type: integer
                                format: int64
                              vendor:
                                description: The maker.
                                type: string
                                maxLength: 128
                              partNumber:
                                description: The maker's part number.
                                type: string
                                maxLength: 128
                              serial:
                                description: The serial number.
                                type: string
                                maxLength: 128
                        hugePages:
                          description: Huge pages that are reserved.
                          type: array
                          maxItems: 16
                          items:
                            type: object
                            properties:
                              sizeBytes:
                                description: The size of a page.
                                type: integer
                                format: int64
                              count:
                                description: The number of pages.
                                type: integer
                                format: int64
                        errors:
                          description: 'EDAC''s counts since boot, as of the latest other change: a count that moves
                            causes no write.'
                          type: object
                          properties:
                            correctable:
                              description: Errors that were corrected.
                              type: integer
                              format: int64
                            uncorrectable:
                              description: Errors that were not.
                              type: integer
                              format: int64
                    disks:
                      description: Whole physical disks, local ones first. A multipath disk is one entry.
                      type: array
                      maxItems: 256
                      items:
                        type: object
                        properties:
                          name:
                            description: The kernel's name, which can change at boot.
                            type: string
                            maxLength: 128
                          path:
                            description: A path that stays the same across boots where udev made one, else /dev/NAME.
                              It needs no quoting in a shell.
                            type: string
                            maxLength: 256
                            pattern: ^/dev/[A-Za-z0-9_.:+@/-]+$
                          sizeBytes:
                            description: The size.
                            type: integer
                            format: int64
                          rotational:
                            description: Whether the kernel takes it for a spinning disk.
                            type: boolean
                          transport:
                            description: nvme, nvme-of, sata, sas, raid, fc, iscsi, usb, virtio, mmc or scsi.
                            type: string
                            maxLength: 128
                          vendor:
                            description: The maker.
                            type: string
                            maxLength: 128
                          model:
                            description: The model.
                            type: string
                            maxLength: 128
                          serial:
                            description: The serial number. The namespaces of an NVMe drive share one.
                            type: string
                            maxLength: 128
                          wwn:
                            description: The worldwide identifier, such as naa.5000c500a1b2c3d4 or eui.0025388b91b0f2c1.
                            type: string
                            maxLength: 256
                          firmware:
                            description: The firmware's version.
                            type: string
                            maxLength: 128
                          sectorBytes:
                            description: The logical block size.
                            type: integer
                            format: int64
                          pciAddress:
                            description: The address of its controller's PCI function.
                            type: string
                            maxLength: 128
                          numaNode:
                            description: The NUMA node that it is attached to.
                            type: integer
                            format: int64
                          paths:
                            description: The number of paths to a multipath disk.
                            type: integer
                            format: int64
                          removable:
                            description: Whether its medium can be taken out.
                            type: boolean
                          readOnly:
                            description: Whether the kernel refuses writes to it.
                            type: boolean
                          contents:
                            description: blank, or what udev has found on it, such as ext4, gpt or ceph_bluestore. Unset if
                              that is not known.
                            type: string
                            maxLength: 128
                          label:
                            description: The label of the file system on it.
                            type: string
                            maxLength: 128
                          inUse:
                            description: Whether it, or a partition, is mounted, is swap, or belongs to LVM, RAID,
                              ZFS, Ceph or the like.
                            type: boolean
                          dormant:
                            description: It is in use, but nothing on it or above it is mounted or is swap.
                            type: boolean
                    nics:
                      description: Physical network ports. Virtual functions are counted under their port, and a
                        BMC's USB link is left out.
                      type: array
                      maxItems: 128
                      items:
                        type: object
                        properties:
                          name:
                            description: The interface's name.
                            type: string
                            maxLength: 128
                          mac:
                            description: The permanent hardware address, of up to 32 bytes. Left out where it is
                              random.
                            type: string
                            maxLength: 128
                          type:
                            description: ethernet, infiniband, wireless or other.
                            type: string
                            maxLength: 128
                          speedMbps:
                            description: The link's speed, in Mbit/s.
                            type: integer
                            format: int64
                          carrier:
                            description: Whether it has a link. Left out while the interface is switched off.
                            type: boolean
                          mtu:
                            description: The MTU.
                            type: integer
                            format: int64
                          driver:
                            description: The kernel's driver.
                            type: string
                            maxLength: 128
                          model:
                            description: The model, from udev's hardware database.
                            type: string
                            maxLength: 128
                          pciAddress:
                            description: The address of its PCI function.
                            type: string
                            maxLength: 128
                          numaNode:
                            description: The NUMA node that it is attached to.
                            type: integer
                            format: int64
                          bond:
                            description: The bond that it belongs to.
                            type: string
                            maxLength: 128
                          sriov:
                            description: SR-IOV, where the port has it.
                            type: object
                            properties:
                              vfs:
                                description: The virtual functions that are enabled.
                                type: integer
                                format: int64
                              maxVFs:
                                description: The most that it can have.
                                type: integer
                                format: int64
                          neighbor:
                            description: The other end of its cable, from an `inspect` hook. LLDP is not authenticated.
                            type: object
                            properties:
                              chassis: {description: "The switch's ID, often a MAC address.", type: string, maxLength: 128}
                              port: {description: The switch port's ID., type: string, maxLength: 128}
                              systemName: {description: The switch's name., type: string, maxLength: 128}
                    addresses:
                      description: The host's own addresses, those of the default route's interface first. Pod interfaces,
                        link-local and temporary addresses, and virtual IPs are left out.
                      type: array
                      maxItems: 64
                      items:
                        type: object
                        properties:
                          address:
                            description: An IPv4 or IPv6 address.
                            type: string
                            maxLength: 128
                          prefixLength:
                            description: The length of its network's prefix.
                            type: integer
                            format: int64
                          interface:
                            description: The port, bond, bridge or VLAN that has it.
                            type: string
                            maxLength: 128
                          mac:
                            description: That interface's current hardware address.
                            type: string
                            maxLength: 128
                          speedMbps:
                            description: That interface's speed, in Mbit/s.
                            type: integer
                            format: int64
                    pci:
                      description: PCI functions, as inventory.pci selects them. Virtual functions are the first to be cut.
                      type: array
                      maxItems: 512
                      items:
                        type: object
                        properties:
                          address:
                            description: Such as 0000:3b:00.0.
                            type: string
                            maxLength: 128
                          class:
                            description: Class, subclass and interface, as six hex digits.
                            type: string
                            maxLength: 128
                          vendorID:
                            description: Four hex digits.
                            type: string
                            maxLength: 128
                          deviceID:
                            description: Four hex digits.
                            type: string
                            maxLength: 128
                          driver:
                            description: The kernel's driver.
                            type: string
                            maxLength: 128
                          numaNode:
                            description: The NUMA node that it is attached to.
                            type: integer
                            format: int64
                          virtualFunction:
                            description: Whether it is an SR-IOV virtual function.
                            type: boolean
                    gpus:
                      description: GPUs and other accelerators. A BMC's or hypervisor's display is none.
                      type: array
                      maxItems: 64
                      items:
                        type: object
                        properties:
                          pciAddress:
                            description: The address of its PCI function.
                            type: string
                            maxLength: 128
                          type:
                            description: gpu or accelerator.
                            type: string
                            maxLength: 128
                          vendor:
                            description: The maker, from udev's hardware database.
                            type: string
                            maxLength: 128
                          model:
                            description: The model from that database, else VENDORID:DEVICEID.
                            type: string
                            maxLength: 128
                          vendorID:
                            description: Four hex digits.
                            type: string
                            maxLength: 128
                          deviceID:
                            description: Four hex digits.
                            type: string
                            maxLength: 128
                          driver:
                            description: The kernel's driver.
                            type: string
                            maxLength: 128
                          numaNode:
                            description: The NUMA node that it is attached to.
                            type: integer
                            format: int64
                    tpm:
                      description: The TPM, if there is one.
                      type: object
                      properties:
                        version:
                          description: 1.2 or 2.0.
                          type: string
                          maxLength: 128
                    bmc:
                      description: The management controller, if there is one.
                      type: object
                      properties:
                        interface:
                          description: 'How the host reaches it: KCS, SMIC, BT, SSIF, Redfish or IPMI.'
                          type: string
                          maxLength: 128
                        vendor:
                          description: The maker.
                          type: string
                          maxLength: 128
                        firmware:
                          description: The firmware's version.
                          type: string
                          maxLength: 128
                        address:
                          description: Its IP address, from a hook.
                          type: string
                          maxLength: 128
                        mac:
                          description: Its MAC address, from a hook.
                          type: string
                          maxLength: 128
                    os:
                      description: The operating system.
                      type: object
                      properties:
                        hostname:
                          description: The host name.
                          type: string
                          maxLength: 128
                        id:
                          description: ID in os-release.
                          type: string
                          maxLength: 128
                        version:
                          description: VERSION_ID in os-release.
                          type: string
                          maxLength: 128
                        name:
                          description: PRETTY_NAME in os-release.
                          type: string
                          maxLength: 128
                        kernel:
                          description: The kernel's release.
                          type: string
                          maxLength: 128
                        kubelet:
                          description: The kubelet that is installed.
                          type: object
                          properties:
                            name:
                              description: kubelet, k3s, rke2 or k0s.
                              type: string
                              maxLength: 128
                            version:
                              description: Its version.
                              type: string
                              maxLength: 128
                        containerRuntime:
                          description: The container runtime that is installed.
                          type: object
                          properties:
                            name:
                              description: containerd, crio or dockerd.
                              type: string
                              maxLength: 128
                            version:
                              description: Its version.
                              type: string
                              maxLength: 128
                    totals:
                      description: What the host has, whether or not the lists hold it all.
                      type: object
                      properties:
                        numa:
                          description: NUMA nodes.
                          type: integer
                          format: int64
                        memoryModules:
                          description: Memory modules.
                          type: integer
                          format: int64
                        disks:
                          description: Disks.
                          type: integer
                          format: int64
                        diskBytes:
                          description: The sum of the disks' sizes.
                          type: integer
                          format: int64
                        nics:
                          description: Network ports.
                          type: integer
                          format: int64
                        pci:
                          description: PCI functions.
                          type: integer
                          format: int64
                        gpus:
                          description: GPUs and accelerators.
                          type: integer
                          format: int64
                        components:
                          description: Firmware components.
                          type: integer
                          format: int64
                        addresses:
                          description: Addresses.
                          type: integer
                          format: int64
                    truncated:
                      description: The lists that were cut, by their names in totals.
                      type: array
                      maxItems: 16
                      items:
                        type: string
                        maxLength: 128
