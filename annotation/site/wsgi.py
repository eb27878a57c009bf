from django.core.wsgi import get_wsgi_application

from annotation.site.home import open_home

open_home()
application = get_wsgi_application()
