# Packages are built from the tarball, so it carries their recipes, with the version filled in.
EXTRA_DIST += packaging/container packaging/debian packaging/kubernetes packaging/rpm

dist-hook:
	now=@$${SOURCE_DATE_EPOCH:-$$(date +%s)}; export LC_ALL=C; \
	for file in packaging/debian/changelog packaging/rpm/ferrule.spec; do \
		chmod u+w $(distdir)/$${file%/*} && rm -f $(distdir)/$$file && \
		$(SED) -e 's/[@]VERSION[@]/$(VERSION)/' -e "s/[@]DEBIAN_DATE[@]/$$(date -uR -d $$now)/" \
			-e "s/[@]RPM_DATE[@]/$$(date -u -d $$now '+%a %b %d %Y')/" $(srcdir)/$$file.in >$(distdir)/$$file || exit; \
	done

# The name puts it in the controller's package.
monitoringdir = $(datadir)/ferrule-controller
dist_monitoring_DATA = packaging/monitoring/alerts.yaml packaging/monitoring/dashboard.json
