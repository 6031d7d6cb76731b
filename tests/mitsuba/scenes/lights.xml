<scene version="3.0.0">
  <default name="origin" value="0, 7, 4"/>
  <include filename="view.inc"/>
  <shape type="rectangle">
    <transform name="to_world">
      <scale value="6"/>
      <rotate x="1" angle="-90"/>
      <translate value="0 -1.1 0"/>
    </transform>
  </shape>
  <emitter type="point">
    <point name="position" x="-2" y="0" z="1"/>
    <rgb name="intensity" value="3 0.5 0.5"/>
  </emitter>
  <emitter type="spot">
    <float name="cutoff_angle" value="20"/>
    <float name="beam_width" value="20"/>
    <rgb name="intensity" value="1 12 2"/>
    <transform name="to_world"><lookat origin="2 2 1" target="1 -1 0" up="0 1 0"/></transform>
  </emitter>
  <emitter type="directional">
    <rgb name="irradiance" value="0.1 0.1 0.6"/>
    <transform name="to_world"><rotate x="1" angle="60"/></transform>
  </emitter>
  <shape type="disk">
    <transform name="to_world">
      <scale value="0.4"/>
      <rotate x="1" angle="90"/>
      <translate value="2 0 2"/>
    </transform>
    <emitter type="area"><rgb name="radiance" value="8 4 0"/></emitter>
  </shape>
  <shape type="rectangle">
    <boolean name="flip_normals" value="true"/>
    <transform name="to_world"><scale value="0.4"/><translate value="-1 -0.5 -1"/></transform>
    <bsdf type="twosided">
      <bsdf type="diffuse"><rgb name="reflectance" value="0.8"/></bsdf>
    </bsdf>
    <emitter type="area"><rgb name="radiance" value="0 6 6"/></emitter>
  </shape>
  <shape type="cylinder">
    <point name="p0" value="-1 -0.5 2"/>
    <point name="p1" value="0 -0.5 2"/>
    <float name="radius" value="0.1"/>
    <emitter type="area"><rgb name="radiance" value="3"/></emitter>
  </shape>
</scene>
